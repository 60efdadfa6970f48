/** A data file that cannot be read. The caller adds the file's name and the key that refers to it. */
export class FileError extends Error {
  override name = 'FileError';
}
