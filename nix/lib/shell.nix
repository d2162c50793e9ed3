# A development shell. `cards` names them outright; null leaves them to be read from the node.
{
  compat,
  crate,
  lib,
  mkToolkit,
  pkgs,
  project,
  provenance,
  writeScript,
  ...
}:
{
  name,
  cards ? null,
  ptx ? false,
  cudaLibraries ? _: [ ],
  packages ? [ ],
  ...
}@settings:
let
  toolkitAt =
    version:
    mkToolkit {
      inherit version;
      libraries = cudaLibraries;
    };

  # A shell that names its card depends on that toolkit in the ordinary way.
  # Any other depends on none, and its hook fetches the one that the node needs.
  known = if cards == null then null else (compat.choose { inherit cards; }).toolkit;

  hook = writeScript "shell-hook" {
    inherit ptx;
    shell = name;
    cards = if cards == null then [ ] else cards;
    detect = cards == null;
    toolkit = lib.optionalString (known != null) "${toolkitAt known}";
  };

  forMkShell = removeAttrs settings [
    "cards"
    "cudaLibraries"
    "ptx"
  ];
in
pkgs.mkShell (
  forMkShell
  // {
    name = "${project.name}-${name}-shell";
    packages = packages ++ [ crate.rust ] ++ crate.common.nativeBuildInputs or [ ];
    buildInputs = settings.buildInputs or [ ] ++ crate.common.buildInputs or [ ];
    passthru = { inherit toolkitAt; };
    CRUCIBLE_NIX_SHELL = pkgs.writeText "shell.json" (builtins.toJSON { inherit (provenance) inputs; });

    # The hook is a program that prints exports, so none of its own names stay in the user's shell.
    shellHook = ''
      eval "$(${hook} || echo exit 1)"
      ${settings.shellHook or ""}
    '';
  }
)
