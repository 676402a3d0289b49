#!/usr/bin/env bash
# Build, save, convert or push the images.
#   ENGINE    podman (the default where installed) or docker
#   BASE      a Debian 12 image to build on
#   SITE_CA   a CA bundle for pip: $PIP_CERT or $SSL_CERT_FILE
#   SITE_PIP  a pip.conf that names the site's mirror
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z ${ENGINE:-} ]]; then
    ENGINE=podman
    command -v podman >/dev/null || ENGINE=docker
fi
export DOCKER_BUILDKIT=1 # build secrets need it, and it is off before Docker 23
version=$(sed -n 's/^__version__ = "\(.*\)"/\1/p' src/oncorigin/__init__.py)
steps=(samplesheet demo extract score annotate render sign publish file summary report)
destination=${2:-images}

image() { echo "localhost/oncorigin/$1:$version"; }

# On Debian 12 the base comes from the host's own mirrors, and no registry is needed.
local_base() {
    local base=localhost/oncorigin/debian:12 archive mirrors
    if ! "$ENGINE" image inspect "$base" &>/dev/null; then
        install/system.sh mmdebstrap
        # shellcheck disable=SC2016
        mirrors=$(apt-get indextargets --format 'deb $(REPO_URI) $(RELEASE) main' \
            'Origin: Debian' 'Identifier: Packages' 'Component: main' | grep '^deb http' | sort -u) ||
            return 0
        archive=$(mktemp --suffix .tar)
        mmdebstrap --quiet --variant=apt --include=ca-certificates \
            --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
            bookworm "$archive" - <<<"$mirrors"
        "$ENGINE" import "$archive" "$base" >/dev/null
        rm "$archive"
    fi
    BASE=$base
}

build() {
    if [[ $ENGINE == podman && $(podman info --format '{{.Store.GraphDriverName}}') == vfs ]]; then
        echo "Podman's vfs storage will take 14 GB. To avoid that, see docs/deployment.md." >&2
    fi
    [[ -n ${BASE:-} ]] || ! grep -qs '^12\.' /etc/debian_version || local_base
    local options=(--quiet --network host --file containers/Containerfile)
    local ca=${SITE_CA:-${PIP_CERT:-${SSL_CERT_FILE:-}}}
    [[ -z ${BASE:-} ]] || options+=(--build-arg "BASE=$BASE")
    [[ -z $ca ]] || options+=(--secret "id=ca,src=$ca")
    [[ -z ${SITE_PIP:-} ]] || options+=(--secret "id=pip,src=$SITE_PIP")
    for step in "${steps[@]}"; do
        echo "Building $(image "$step")" >&2
        "$ENGINE" build "${options[@]}" --target "$step" --tag "$(image "$step")" . >/dev/null
    done
}

save() {
    local options=(--output "$destination/oncorigin-$version.tar")
    [[ $ENGINE == docker ]] || options+=(--quiet --multi-image-archive)
    for step in "${steps[@]}"; do options+=("$(image "$step")"); done
    mkdir -p "$destination"
    rm -f "${options[1]}"
    "$ENGINE" save "${options[@]}"
    ls -lh "${options[1]}"
}

convert() {
    local builder
    builder=$(command -v apptainer || command -v singularity) ||
        { echo "Install Apptainer or Singularity, which makes the SIF files" >&2 && exit 2; }
    mkdir -p "$destination"
    drafts=$(mktemp --directory "$destination/.converting.XXXXXX")
    trap 'rm -r "$drafts"' EXIT
    for step in "${steps[@]}"; do
        echo "Converting $(image "$step")" >&2
        "$ENGINE" save "$(image "$step")" >"$drafts/image.tar"
        "$builder" --silent build --disable-cache "$drafts/image.sif" "docker-archive:$drafts/image.tar"
        mv "$drafts/image.sif" "$destination/oncorigin-$step-$version.sif"
    done
}

push() {
    [[ $destination == */* ]] || { echo "Give the registry, as HOST/PATH" >&2 && exit 2; }
    for step in "${steps[@]}"; do
        "$ENGINE" tag "$(image "$step")" "$destination/$step:$version"
        "$ENGINE" push "$destination/$step:$version"
    done
}

case ${1:-} in
build | save | convert | push) "$1" ;;
*) echo "usage: containers/images.sh build | save [FOLDER] | convert [FOLDER] | push REGISTRY" >&2 && exit 2 ;;
esac
