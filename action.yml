name: cuda-doctor
description: Check a CUDA toolchain and project, with no GPU, and annotate the pull request
inputs:
  build-dir:
    description: A folder with compile_commands.json; without it, only the toolchain is checked
    default: ""
  arguments:
    description: More arguments for `cuda-doctor check`, one on each line
    default: ""
  report:
    description: Where the JSON report is saved
    default: cuda-doctor.json
runs:
  using: composite
  steps:
    - id: key
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" key'
    - id: cache
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.key.outputs.folder }}
        key: ${{ steps.key.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" build'
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.key.outputs.folder }}
        key: ${{ steps.key.outputs.key }}
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh" check'
      env:
        INPUT_BUILD_DIR: ${{ inputs.build-dir }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        INPUT_REPORT: ${{ inputs.report }}
