// core-js would post a buffer to a MessagePort, to learn how a detached one looks. Ours clones it
// with core-js, which asks the same again, and so on until the stack is full.

module.exports = false;
