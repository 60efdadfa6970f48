/** The libraries that Dawn's binary is linked to, and that a system may lack. */
export const DAWN_NEEDS: Partial<Record<NodeJS.Platform, string>> = {
  win32: "version 14.40 or later of Microsoft's Visual C++ Redistributable",
  darwin: 'macOS 26',
  linux: 'glibc 2.34 and the libstdc++ of GCC 12',
};
