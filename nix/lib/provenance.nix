# What a result should say of the flake that built it.
{
  inputs,
  lib,
  project,
  ...
}:
let
  inherit (project) self;
in
{
  # A clean git tree has `rev`, an edited one only `dirtyRev`, and a plain folder neither.
  source =
    if self ? rev then
      {
        commit = self.rev;
        dirty = false;
      }
    else if self ? dirtyRev then
      {
        commit = lib.removeSuffix "-dirty" self.dirtyRev;
        dirty = true;
      }
    else
      {
        commit = null;
        dirty = null;
      };

  inputs = lib.mapAttrs (_: input: {
    rev = input.rev or null;
    nar_hash = input.narHash or null;
  }) (self.inputs // removeAttrs inputs [ "self" ]);
}
