# The settings of `mkFlake`, with their defaults.
lib:
{
  self,
  root,
  sources ? [ ],
  testSources ? [ ],
  apps ? [ ],
  diagnostics ? [ ],
  runtimeInputs ? _: [ ],
  fallbackInputs ? _: [ ],
  buildArgs ? _: { },
  shells ? { },
}:
let
  manifest = lib.importTOML (root + "/Cargo.toml");
  ownToolchain = root + "/rust-toolchain.toml";

  # A list of what is read, not of what is not: editing anything else recompiles nothing.
  built = sources ++ [
    ".cargo"
    "Cargo.lock"
    "Cargo.toml"
    "build"
    "build.rs"
    "kernels"
    "src"
  ];
  tested = testSources ++ [
    ".clippy.toml"
    ".rustfmt.toml"
    "clippy.toml"
    "rustfmt.toml"
    "tests"
  ];
  filesNamed =
    names: lib.fileset.unions (map (name: lib.fileset.maybeMissing (root + "/${name}")) names);
  sourceOf = fileset: lib.fileset.toSource { inherit root fileset; };
in
{
  inherit
    apps
    buildArgs
    diagnostics
    fallbackInputs
    runtimeInputs
    self
    shells
    ;
  inherit (manifest.package) name version;
  description = manifest.package.description or manifest.package.name;
  toolchainFile =
    if builtins.pathExists ownToolchain then ownToolchain else ../../rust-toolchain.toml;
  buildSource = sourceOf (filesNamed built);
  testSource = sourceOf (filesNamed (built ++ tested));
  nixSource = sourceOf (lib.fileset.fileFilter (file: file.hasExt "nix") root);
}
