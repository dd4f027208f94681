FROM gcr.io/oss-fuzz-base/base-builder:ubuntu-24-04

# The compiler is the image's own. LLVM is only linked, and 19 is a release that Ubuntu 24.04 has.
RUN apt-get update && apt-get install --yes --no-install-recommends \
    cmake ninja-build llvm-19-dev libstdc++-13-dev libxbyak-dev libzydis-dev libunicorn-dev \
    libcli11-dev libfmt-dev nlohmann-json3-dev libtomlplusplus-dev libzstd-dev zlib1g-dev
ENV LOCKSTEP_LLVM_VERSION=19.1

COPY . $SRC/lockstep
WORKDIR $SRC/lockstep
COPY .clusterfuzzlite/build.sh $SRC/
