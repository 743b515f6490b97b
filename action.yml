name: proofwalk
description: Install proofwalk and run a web app's plain-language tests

inputs:
  command:
    description: The proofwalk command, such as run or merge; empty only installs
    default: run
  args:
    description: Its arguments, one a line, each taken as written
    default: ""
  out:
    description: The folder for the result and report of run or merge
    default: results/ci
  working-directory:
    description: The project's folder
    default: .
  version:
    description: The release to install, such as v0.1.0
    default: latest
  repository:
    description: The repository that holds proofwalk's releases
    default: OWNER/proofwalk
  token:
    description: The token with which the release is downloaded
    default: ${{ github.token }}

# Inputs reach the shell only as variables, so that none is read as code.
runs:
  using: composite
  steps:
    - name: Install proofwalk
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        REPOSITORY: ${{ inputs.repository }}
        VERSION: ${{ inputs.version }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/install.sh"
    - name: Run proofwalk
      if: inputs.command != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        COMMAND: ${{ inputs.command }}
        ARGS: ${{ inputs.args }}
        OUT: ${{ inputs.out }}
      run: bash "$GITHUB_ACTION_PATH/.github/action/run.sh"
