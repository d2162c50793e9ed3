{
  description = "Evolves small nets that duel tanks, with the right toolchain for any NVIDIA card";

  inputs = {
    nixpkgs.url = "github:NixOS/nixpkgs/f9a75f41be3a74eab55d3a7679d34ad6cc0da977";
    crane.url = "github:ipetkov/crane/10e6e3cb966f7cfcc789fe5eee7a85f3188ce08b";
    flake-utils.url = "github:numtide/flake-utils/b1d9ab70662946ef0850d488da1c9019f3a9752a";
    rust-overlay = {
      url = "github:oxalica/rust-overlay/fd2ebb9cc4323d0c5a1336138dab5c3c5a5d8bd9";
      inputs.nixpkgs.follows = "nixpkgs";
    };
    # Not as a flake: its outputs detect the driver impurely. See nix/lib/nixgl.nix.
    nixgl = {
      url = "github:nix-community/nixGL/310f8e49a149e4c9ea52f1adf70cdc768ec53f8a";
      flake = false;
    };
  };

  outputs =
    { self, ... }@inputs:
    let
      lib = import ./nix/lib inputs;
    in
    lib.mkFlake (import ./nix/crucible.nix self)
    // {
      inherit lib;
      templates.default = {
        path = ./nix/template;
        description = "A Rust and CUDA program with a build and a shell for each card";
        welcomeText = ''
          Name the place that this template came from, then run it:

              nix flake lock --override-input crucible URL
              nix run
        '';
      };
    };
}
