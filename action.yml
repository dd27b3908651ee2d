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
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false
    # Inputs go through the environment, so that no shell reads them as code.
    - id: install
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        # In a container or on a self-hosted runner, Python does not find its own library without this.
        libraries="$(dirname "$PYTHON")/../lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}"
        export LD_LIBRARY_PATH="$libraries"
        "$PYTHON" -I -m venv "$RUNNER_TEMP/phrasewright"
        python="$RUNNER_TEMP/phrasewright/bin/python"
        [ -x "$python" ] || python="$RUNNER_TEMP/phrasewright/Scripts/python.exe"
        light=--config-settings=--global-option=--only-checks
        if [[ $INPUT_COMMAND = *[Ss][Yy][Nn][Cc]* || $INPUT_ARGUMENTS = *--meaning* ]]; then light=; fi
        "$python" -I -m pip install --quiet ${light:+"$light"} "$GITHUB_ACTION_PATH"
        echo "python=$python" >>"$GITHUB_OUTPUT"
        echo "libraries=$libraries" >>"$GITHUB_OUTPUT"
        echo "version=$("$python" -I -m phrasewright.cli.action version)" >>"$GITHUB_OUTPUT"
    - if: inputs.command == 'sync'
      uses: actions/cache@v5
      with:
        path: ${{ runner.temp }}/phrasewright-cache
        key: phrasewright-${{ runner.os }}-${{ runner.arch }}-${{ steps.install.outputs.version }}-${{ hashFiles('**/phrasewright.toml') }}
        restore-keys: phrasewright-${{ runner.os }}-${{ runner.arch }}-${{ steps.install.outputs.version }}-
    - id: run
      shell: bash
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_DIRECTORY: ${{ inputs.directory }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
        PHRASEWRIGHT_CACHE: ${{ runner.temp }}/phrasewright-cache
        PYTHON: ${{ steps.install.outputs.python }}
        LD_LIBRARY_PATH: ${{ steps.install.outputs.libraries }}
      run: |
        "$PYTHON" -I -m phrasewright.cli.action
