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
      - run: .ci/run
      - run: ./run book
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _book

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
