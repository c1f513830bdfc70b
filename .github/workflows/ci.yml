name: Tests and book

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v3
      - name: Fetch MNIST, to verify the stored runs and so that readers can train on all of it
        run: ./run python -c "from dblearn.data import load_images; load_images('mnist')"
      - run: .ci/run
      - run: ./run book
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _book

  laptop:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - name: Install the wheel
        run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m pip install dist/*.whl
      - name: Sweep and report, away from the checkout and into files
        working-directory: ${{ runner.temp }}
        run: |
          dblearn sweep --preset quick --device cpu --out cpu > verdict.txt
          dblearn report cpu > report.txt
          cat verdict.txt report.txt
          test -s cpu/report.html
          python -c "import dblearn; assert dblearn.load('cpu').provenance[0]['engine'] == 'native'"
      - name: Sweep on whichever device is faster
        working-directory: ${{ runner.temp }}
        run: dblearn sweep --cells 0.016:0.874 --epochs 2 --out auto

  # Needs Settings > Pages > Source set to "GitHub Actions".
  publish:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5

  # Colab opens notebooks only from GitHub, so the site's, with their install cell, get a branch.
  colab:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    concurrency: colab
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v7
        with:
          name: github-pages
          path: ${{ runner.temp }}
      - run: |
          git switch --orphan notebooks
          tar -xf "$RUNNER_TEMP/artifact.tar" --strip-components=2 --exclude='*.js' ./notebooks
          git add .
          git -c user.name=github-actions -c user.email= commit -m "Notebooks of $GITHUB_SHA"
          git push --force origin notebooks
