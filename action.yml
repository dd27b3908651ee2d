name: Phrasewright
description: Checks a repository's translations, or brings them up to date.
inputs:
  command:
    description: "`check` writes nothing. `sync` leaves its changes in the working tree."
    default: check
  directory:
    description: The folder with phrasewright.toml.
    default: .
  baseline:
    description: For `check`, a baseline in that folder. Only findings that it lacks count.
    default: ""
  sarif:
    description: For `check`, a file to write the findings to as SARIF.
    default: ""
  arguments:
    description: Further options, such as `--to de`.
    default: ""
outputs:
  changed:
    description: "`true` if `sync` has changed a file."
    value: ${{ steps.run.outputs.changed }}
  summary:
    description: The path of a Markdown file that says what was done, for the body of a pull request.
    value: ${{ steps.run.outputs.summary }}
runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - if: inputs.command == 'sync'
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/phrasewright-cache
        key: phrasewright-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('**/phrasewright.toml') }}
        restore-keys: phrasewright-${{ runner.os }}-${{ runner.arch }}-
    - shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/phrasewright"
        "$RUNNER_TEMP/phrasewright/bin/pip" install --quiet "$GITHUB_ACTION_PATH"
    # Inputs go through the environment, so that no shell reads them as code.
    - id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        PHRASEWRIGHT_CACHE: ${{ runner.temp }}/phrasewright-cache
      run: |
        "$RUNNER_TEMP/phrasewright/bin/python" -I -m phrasewright.cli.action
