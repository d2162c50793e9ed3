# Adds the flake's packages to another nixpkgs. They stay built from the locked inputs, so they give
# the same bits as the flake's and need no unfree switch there.
{
  lib,
  outputs,
  project,
}:
final: _:
let
  inherit (final.stdenv.hostPlatform) system;

  # The names of an overlay must not depend on the set that it extends, so these are Linux's.
  names = lib.attrNames (removeAttrs outputs.packages.x86_64-linux [ "default" ]);
  packageNamed =
    name: outputs.packages.${system}.${name} or (throw "crucible: there is no ${name} for ${system}");
in
lib.genAttrs names packageNamed // { ${project.name} = packageNamed "default"; }
