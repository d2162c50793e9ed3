# `nix develop .#burn`: what Burn's CUDA backend needs to build and to run.
{ pkgs, rust }:
let
  inherit (pkgs) lib;

  # CubeCL links LLVM, which its bundler downloads unless this folder is marked as filled.
  # It reads only `llvm-config` there.
  lock = lib.importTOML ../probes/burn/Cargo.lock;
  bundler = lib.findFirst (
    crate: crate.name == "tracel-llvm-bundler"
  ) (throw "probes/burn/Cargo.lock has no tracel-llvm-bundler") lock.package;
  llvm = lib.getDev pkgs."llvmPackages_${lib.versions.major bundler.version}".llvm;
  dataHome = pkgs.runCommand "tracel-llvm-${bundler.version}" { } ''
    bundle=$out/tracel/tracel-llvm-${bundler.version}
    mkdir -p "$bundle/bin"
    touch "$bundle/.tracel-llvm-installed"
    ln -s ${llvm}/bin/llvm-config "$bundle/bin/"
  '';

  # For cargo alone: editors, fish and Nix itself write to their data folder.
  cargo = pkgs.writeShellScriptBin "cargo" ''
    XDG_DATA_HOME=${dataHome} exec ${rust}/bin/cargo "$@"
  '';
in
{
  ptx = true;
  cudaLibraries = cuda: [ cuda.cuda_nvrtc ];
  packages = [ cargo ];
  # What `llvm-config --system-libs` can name.
  buildInputs = [
    pkgs.libffi
    pkgs.libxml2
    pkgs.ncurses
    pkgs.zlib
    pkgs.zstd
  ];
}
