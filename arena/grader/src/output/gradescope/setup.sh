#!/usr/bin/env bash
# Gradescope runs this once, when it builds the autograder's image.
set -euo pipefail
cd "$(dirname "$0")"
[ -f arena ] || cd source

# Ubuntu 22.04's default is JDK 11, which refuses records and much else that students are taught.
version=$(javac -version 2>&1 | grep -oE '[0-9]+' | head -n 1 || true)
if ! command -v javac > /dev/null || [ "${version:-0}" -lt 17 ]; then
    apt-get update
    newest=$(apt-cache search --names-only '^openjdk-[0-9]+-jdk-headless$' | cut -d ' ' -f 1 | sort -V | tail -n 1)
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "$newest"
fi

chmod +x arena
if ! ./arena --version; then
    echo "This build of the arena does not run on the base image. Choose a newer image," >&2
    echo "or write the autograder again with --arena-binary and a build for this image." >&2
    exit 1
fi
