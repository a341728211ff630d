export const constants = {
  ...{ F_OK: 0, X_OK: 1, W_OK: 2, R_OK: 4, COPYFILE_EXCL: 1, COPYFILE_FICLONE: 2 },
  ...{
    O_RDONLY: 0,
    O_WRONLY: 1,
    O_RDWR: 2,
    O_CREAT: 64,
    O_EXCL: 128,
    O_TRUNC: 512,
    O_APPEND: 1024,
  },
  ...{ S_IFMT: 0o170000, S_IFREG: 0o100000, S_IFDIR: 0o040000, S_IFLNK: 0o120000 },
};

/** @type {Record<number, string>} */
const TYPES = {
  [constants.S_IFREG]: "file",
  [constants.S_IFDIR]: "folder",
  [constants.S_IFLNK]: "link",
};

class Typed {
  #type;

  /** @param {string | undefined} type */
  constructor(type) {
    this.#type = type;
  }

  isFile() {
    return this.#type === "file";
  }

  isDirectory() {
    return this.#type === "folder";
  }

  isSymbolicLink() {
    return this.#type === "link";
  }
}

// Nothing of these kinds can be used, so they are not told apart.
for (const name of ["isBlockDevice", "isCharacterDevice", "isFIFO", "isSocket"]) {
  Object.defineProperty(Typed.prototype, name, { value: () => false });
}

/** @typedef {{mode: number, size: number, ino: number, atimeMs: number, mtimeMs: number, ctimeMs: number}} Status */

export class Stats extends Typed {
  /** @param {Status} status */
  constructor({ mode, size, ino, atimeMs, mtimeMs, ctimeMs }) {
    super(TYPES[mode & constants.S_IFMT]);
    this.mode = mode;
    this.size = size;
    this.ino = ino;
    this.atimeMs = atimeMs;
    this.mtimeMs = mtimeMs;
    this.ctimeMs = ctimeMs;
    this.birthtimeMs = Math.min(mtimeMs, ctimeMs);
    this.atime = new Date(Math.round(atimeMs));
    this.mtime = new Date(Math.round(mtimeMs));
    this.ctime = new Date(Math.round(ctimeMs));
    this.birthtime = new Date(Math.round(this.birthtimeMs));
    Object.assign(this, {
      dev: 0,
      nlink: 1,
      uid: 65534,
      gid: 65534,
      rdev: 0,
      blksize: 4096,
      blocks: Math.ceil(size / 512),
    });
  }
}

export class Dirent extends Typed {
  /**
   * @param {{name: string, type: string}} entry
   * @param {string} parentPath
   */
  constructor({ name, type }, parentPath) {
    super(type);
    this.name = name;
    this.parentPath = parentPath;
  }
}
