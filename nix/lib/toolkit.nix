# One CUDA toolkit under one root: bin/nvcc, include, nvvm, and lib for the libraries asked for.
#
# nixpkgs splits a toolkit into packages, which its setup hook joins at configure time, so never in
# `nix develop`. This root works the same in a build and in a shell, and can be fetched by itself.
# The merged `cudatoolkit` would do too, but it is gigabytes of debuggers and libraries.
{
  compat,
  lib,
  pkgs,
  ...
}:
{
  version,
  libraries ? _: [ ],
}:
let
  unpinned.nixpkgs = "cudaPackages_${lib.replaceStrings [ "." ] [ "_" ] version}";
  attribute = (lib.findFirst (pin: pin.version == version) unpinned compat.table.pinned).nixpkgs;
  cuda =
    pkgs.${attribute} or (throw "crucible: the locked nixpkgs has no CUDA ${version}: use ${
      lib.concatMapStringsSep " or " (pin: pin.version) compat.table.pinned
    }");

  # Before CUDA 13 the headers of `cuda_crt` are in `cuda_nvcc`.
  headers = [
    cuda.cuda_nvcc
    cuda.cuda_cudart
    cuda.cccl
  ]
  ++ lib.optional (cuda.cuda_crt.meta.available or false) cuda.cuda_crt
  ++ libraries cuda;
in
pkgs.runCommand "cuda-toolkit-${version}"
  {
    headers = map (lib.getOutput "include") headers;
    libraries = map lib.getLib (libraries cuda);
    passthru.parts = headers;
  }
  ''
    mkdir -p "$out"/{bin,include}
    ln -s ${cuda.cuda_nvcc}/nvvm "$out/nvvm"
    for part in $headers; do
      if [[ -d $part/include ]]; then
        cp -rsf --no-preserve=mode "$part/include/." "$out/include"
      fi
    done

    # Files only, never the stubs folder.
    for part in $libraries; do
      mkdir -p "$out/lib"
      ln -s "$part"/lib/*.so* "$out/lib/"
    done

    # nixpkgs' nvcc brings a host compiler that it accepts; a node's NVCC_CCBIN must not replace it.
    cat >"$out/bin/nvcc" <<EOF
    #!${pkgs.runtimeShell}
    unset NVCC_CCBIN
    exec ${cuda.cuda_nvcc}/bin/nvcc -I$out/include "\$@"
    EOF
    chmod +x "$out/bin/nvcc"
  ''
