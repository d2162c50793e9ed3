# Makes a program of one of nix/scripts, given its own settings.
{
  inputs,
  lib,
  nixgl,
  pkgs,
  project,
  provenance,
  system,
  ...
}:
let
  inherit (project) self;

  shared = {
    inherit system;
    inherit (project) diagnostics name;
    tools = lib.makeBinPath [
      pkgs.coreutils
      pkgs.findutils
    ];
    path_first = lib.makeBinPath (project.runtimeInputs pkgs);
    path_last = lib.makeBinPath (project.fallbackInputs pkgs);

    # The flake's own source, which the scripts evaluate again to fetch what only the node can name.
    flake = "${self.sourceInfo.outPath}";
    flake_dir = lib.removePrefix "/" (lib.removePrefix self.sourceInfo.outPath self.outPath);

    drivers = lib.attrNames nixgl;
    # A driver depends on the inputs alone, so one that is fetched serves later commits too.
    drivers_key = builtins.hashString "sha256" (
      builtins.toJSON (builtins.intersectAttrs inputs provenance.inputs)
    );
  };
in
entry: settings:
pkgs.writeShellScript "${project.name}-${entry}" (
  import ./script-text.nix {
    inherit entry;
    scripts = "${../scripts}";
    settings = shared // settings;
  }
)
