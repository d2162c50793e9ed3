# What `nix flake check` runs.
{
  compat,
  crate,
  hasCuda,
  lib,
  mkPackage,
  pkgs,
  project,
  ...
}:
let
  inherit (crate) craneLib;

  # The dev profile, as `cargo test` has it: overflow checks and debug assertions are on.
  development = crate.common // {
    CARGO_PROFILE = "dev";
  };
  checked = development // {
    src = project.testSource;
    cargoArtifacts = craneLib.buildDepsOnly development;
    doInstallCargoArtifacts = false;
    CRUCIBLE_SM = "cpu";
  };

  pascal = mkPackage { cards = [ 61 ]; };
  ada = mkPackage { cards = [ 89 ]; };

  # Builds the package, and fails if any of its toolkit is needed to run it.
  withoutToolkit =
    package:
    pkgs.runCommand "${package.pname}-holds-no-toolkit" {
      disallowedRequisites = [ package.toolkit ] ++ package.toolkit.parts;
    } "ln -s ${package} $out";

  impossible = {
    cards = [ 61 ];
    toolkit = "13.4";
  };
  guardHolds =
    !(builtins.tryEval (mkPackage impossible).drvPath).success
    &&
      (compat.choose impossible).refusal == "CUDA 13 cannot build for sm_61: keep CUDA 12 on this card";
in
{
  tests = craneLib.cargoTest (
    checked // { nativeCheckInputs = project.runtimeInputs pkgs ++ project.fallbackInputs pkgs; }
  );
  clippy = craneLib.cargoClippy (
    checked // { cargoClippyExtraArgs = "--all-targets -- --deny warnings"; }
  );
  rustfmt = craneLib.cargoFmt {
    inherit (checked) pname src version;
  };
  nixfmt = pkgs.runCommand "${project.name}-nixfmt" { nativeBuildInputs = [ pkgs.nixfmt ]; } ''
    find ${project.nixSource} -name '*.nix' -exec nixfmt --check {} +
    touch "$out"
  '';
}
// lib.optionalAttrs hasCuda {
  sm61 = withoutToolkit pascal;
  sm89 = withoutToolkit ada;
  guard = pkgs.runCommand "${project.name}-guard" { } (
    if guardHolds then "touch $out" else "echo 'CUDA 13.4 was not refused for sm_61' >&2; exit 1"
  );
}
