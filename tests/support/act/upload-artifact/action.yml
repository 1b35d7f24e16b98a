name: Stand-in for actions/upload-artifact
description: Zips a folder and hands it to the fake GitHub.
inputs:
  name: {description: The artifact's name}
  path: {description: A folder}
  overwrite: {description: Ignored}
runs:
  using: composite
  steps:
    - shell: bash
      env:
        NAME: ${{ inputs.name }}
        FOLDER: ${{ inputs.path }}
      run: |
        python -I -S - <<'PYTHON'
        import http.client, io, os, pathlib, zipfile
        folder, packed = pathlib.Path(os.environ["FOLDER"]), io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for file in folder.rglob("*"):
                if not any(part.startswith(".") for part in file.relative_to(folder).parts):
                    archive.write(file, file.relative_to(folder))
        storage = http.client.HTTPConnection(os.environ["STAND_IN_STORAGE"])
        storage.request("POST", f"/?run={os.environ['GITHUB_RUN_ID']}&name={os.environ['NAME']}", packed.getvalue())
        assert storage.getresponse().status == 201
        PYTHON
