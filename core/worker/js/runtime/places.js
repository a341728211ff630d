/** Lets a number of jobs go at once. The rest wait their turn. */
export class Places {
  #free;

  /** @type {Map<number, () => void>} */
  #waiting = new Map();
  #first = 0;
  #next = 0;

  /** @param {number} count */
  constructor(count) {
    this.#free = count;
  }

  /**
   * @param {AbortSignal | undefined} signal
   * @returns {Promise<void>}
   */
  #wait(signal) {
    return new Promise((resolve, reject) => {
      const turn = this.#next++;
      const leave = () => this.#waiting.delete(turn) && reject(signal?.reason);
      signal?.addEventListener("abort", leave);
      this.#waiting.set(turn, () => {
        signal?.removeEventListener("abort", leave);
        resolve();
      });
    });
  }

  #passOn() {
    for (; this.#first < this.#next; this.#first++) {
      const enter = this.#waiting.get(this.#first);
      if (enter) {
        this.#waiting.delete(this.#first);
        return enter();
      }
    }
    this.#free++;
  }

  /**
   * @template T
   * @param {() => Promise<T>} job starts at once if there is a place
   * @param {AbortSignal} [signal] ends the wait
   */
  async run(job, signal) {
    signal?.throwIfAborted();
    if (this.#free > 0) {
      this.#free--;
    } else {
      await this.#wait(signal);
    }

    try {
      signal?.throwIfAborted();
      return await job();
    } finally {
      this.#passOn();
    }
  }
}
