name: Test and package

on:
  push:
    branches: [main]
    tags: ['v*']
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  build:
    name: ${{ matrix.task }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        # Dawn's binary is built for macOS 26.
        os: [ubuntu-24.04, windows-2025, macos-26]
        task: [test, package]
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false

      # The packaged app carries this Node.
      - uses: actions/setup-node@v6
        with:
          node-version: 24
          cache: npm
          cache-dependency-path: |
            package-lock.json
            tools/packaging/package-lock.json

      # Set-up installs system packages only as root, and Ubuntu denies Chromium's sandbox its namespaces.
      - name: Provide a display, a software GPU and the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends openssh-server xvfb xdotool fonts-dejavu-core libgtk-3-0t64 libnss3 \
            libasound2t64 libgbm1 libgl1 libgl1-mesa-dri libvulkan1 mesa-vulkan-drivers
          sudo sysctl --write kernel.apparmor_restrict_unprivileged_userns=0

      - if: matrix.task == 'test'
        run: npm test

      - if: matrix.task == 'package'
        run: npm run package

      - if: matrix.task == 'package'
        run: npm run package:trial

      - if: ${{ matrix.task == 'package' && !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: spikewave-${{ runner.os }}-${{ runner.arch }}
          if-no-files-found: error
          compression-level: 0
          path: |
            dist/*.AppImage
            dist/*.deb
            dist/*.dmg
            dist/*.exe
            dist/trial-*.png
