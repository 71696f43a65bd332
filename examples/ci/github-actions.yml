# Save as .github/workflows/cuda-doctor.yml. It expects this repository as a submodule at
# third_party/cuda-doctor; `uses: OWNER/cuda-doctor@TAG` does the same without one.
name: cuda-doctor
on: [push, pull_request]

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-latest # no GPU is needed
    container: nvidia/cuda:13.0.0-devel-ubuntu24.04
    steps:
      - run: apt-get update && apt-get install -y cmake git
      - uses: actions/checkout@v6
        with:
          submodules: true
      - run: cmake -S . -B build -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
      - uses: ./third_party/cuda-doctor
        with:
          build-dir: build
          arguments: |
            --save
            cuda-doctor.sarif
      - if: ${{ !cancelled() && hashFiles('cuda-doctor.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: cuda-doctor.sarif
