# The flake's outputs on one system.
{
  checks,
  compat,
  crate,
  hasCuda,
  launcher,
  lib,
  mkPackage,
  mkShell,
  nixgl,
  pkgs,
  project,
  ...
}:
let
  # { cpu = [ ]; sm61 = [ 61 ]; ... }
  variants = {
    cpu = [ ];
  }
  // lib.optionalAttrs hasCuda (
    lib.listToAttrs (map (sm: lib.nameValuePair "sm${toString sm}" [ sm ]) compat.cards)
  );

  packages = lib.mapAttrs' (
    variant: cards:
    lib.nameValuePair "${project.name}-${variant}" (lib.makeOverridable mkPackage { inherit cards; })
  ) variants;
  default = if hasCuda then launcher else packages."${project.name}-cpu";

  appFor = subcommand: {
    type = "app";
    program = "${pkgs.writeShellScript "${project.name}-${subcommand}" ''
      exec ${lib.getExe default} ${lib.escapeShellArg subcommand} "$@"
    ''}";
    meta.description = "`${project.name} ${subcommand}`, built for this node";
  };

  ownShell =
    name: settings:
    mkShell (
      settings {
        inherit pkgs;
        inherit (crate) rust;
      }
      // {
        inherit name;
      }
    );
  devShells = {
    default = mkShell {
      name = "default";
      cards = if hasCuda then null else [ ];
    };
  }
  // lib.mapAttrs (name: cards: mkShell { inherit name cards; }) variants
  // lib.optionalAttrs hasCuda (lib.mapAttrs ownShell project.shells);
in
{
  inherit checks devShells;
  packages = packages // {
    inherit default;
  };
  apps = lib.genAttrs project.apps appFor;
  formatter = pkgs.nixfmt-tree;

  # What nix/scripts/fetch.sh asks for. Pure evaluation cannot see a node's cards or driver, and
  # depending on every answer would download them all.
  legacyPackages.onDemand = {
    package = mkPackage;
    toolkit = shell: devShells.${shell}.toolkitAt;
    driver = nixgl;
  };
}
