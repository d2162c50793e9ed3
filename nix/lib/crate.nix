# The Rust toolchain, and the program as crane compiles it.
{
  inputs,
  lib,
  pkgs,
  project,
  ...
}:
let
  rustFor = pkgs: pkgs.rust-bin.fromRustupToolchainFile project.toolchainFile;
  craneLib = (inputs.crane.mkLib pkgs).overrideToolchain rustFor;

  own = project.buildArgs pkgs;

  # Nothing here names a card, a toolkit or a commit, so the dependencies are compiled once.
  common = removeAttrs own [ "postInstall" ] // {
    inherit (project) version;
    pname = project.name;
    src = project.buildSource;
    strictDeps = true;
  };

  # Without crane's `cargo check` and test builds, which would triple a new node's wait.
  cargoArtifacts = craneLib.buildDepsOnly (
    common
    // {
      buildPhaseCargoCommand = "cargoWithProfile build ${own.cargoExtraArgs or "--locked"}";
      doCheck = false;
    }
  );
in
{
  inherit common craneLib;
  rust = rustFor pkgs;

  # `toolkit` is null for the CPU alone.
  compile =
    {
      pname,
      cards,
      toolkit,
    }:
    craneLib.buildPackage (
      own
      // common
      // {
        inherit cargoArtifacts pname;
        doCheck = false;
        nativeBuildInputs = own.nativeBuildInputs or [ ] ++ lib.optional (toolkit != null) toolkit;
        CRUCIBLE_SM = if cards == [ ] then "cpu" else lib.concatMapStringsSep "," toString cards;
        NVCC = lib.optionalString (toolkit != null) "${toolkit}/bin/nvcc";
      }
    );
}
