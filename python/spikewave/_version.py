# This must be the version in package.json, since the package refuses a server of any other.
__version__ = "0.2.0"
