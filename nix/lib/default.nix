# The flake's `lib`: a build, a shell and a route to the driver for each card, for any Rust and CUDA
# project. docs/nix-lib.md is its manual.
inputs:
let
  inherit (inputs.nixpkgs) lib;
  compat = import ./compat.nix;

  systems = [
    "x86_64-linux"
    "aarch64-linux"
    "aarch64-darwin"
  ];

  # Each file is a function of the parts that it names.
  partsFor =
    project: system:
    lib.fix (
      parts:
      {
        inherit
          compat
          inputs
          lib
          project
          system
          ;
        hasCuda = lib.hasSuffix "-linux" system;
      }
      // lib.mapAttrs (_: file: import file parts) {
        checks = ./checks.nix;
        crate = ./crate.nix;
        launcher = ./launcher.nix;
        mkPackage = ./package.nix;
        mkShell = ./shell.nix;
        mkToolkit = ./toolkit.nix;
        nixgl = ./nixgl.nix;
        outputs = ./outputs.nix;
        pkgs = ./nixpkgs.nix;
        provenance = ./provenance.nix;
        writeScript = ./script.nix;
      }
    );
in
{
  inherit (compat) cards choose;

  mkFlake =
    settings:
    let
      project = import ./project.nix lib settings;
      outputs = inputs.flake-utils.lib.eachSystem systems (system: (partsFor project system).outputs);
    in
    outputs // { overlays.default = import ./overlay.nix { inherit lib project outputs; }; };
}
