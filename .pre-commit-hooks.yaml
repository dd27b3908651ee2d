- id: phrasewright-check
  name: translations are up to date
  description: Fails on a missing, outdated or broken translation. It loads no model.
  entry: phrasewright sync --check
  language: python
  # pre-commit gives this to pip. It leaves out the engine, which a check does not need.
  additional_dependencies: [--config-settings=--global-option=--only-checks]
  pass_filenames: false
  always_run: true
- id: phrasewright-sync
  name: update translations
  description: Translates what is missing. Stage its changes, and commit again.
  entry: phrasewright sync
  language: python
  pass_filenames: false
  always_run: true
