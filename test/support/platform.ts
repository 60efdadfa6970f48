/** Windows has no `sh`, and every signal to a process there kills it, without a name for the cause. */
export const POSIX = process.platform !== 'win32';

/** Only Vulkan's drivers can be chosen or hidden through the environment. */
export const VULKAN = process.platform === 'linux';
