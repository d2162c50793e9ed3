# The program for some cards, in a wrapper that finds the driver.
#
# All that changes with a commit is in the wrapper, so a commit alone recompiles nothing.
{
  compat,
  crate,
  hasCuda,
  lib,
  mkToolkit,
  pkgs,
  project,
  provenance,
  writeScript,
  ...
}:
{
  cards,
  toolkit ? null,
  source ? provenance.source,
}:
let
  choice = compat.choose {
    inherit cards;
    # A version, or one of nixpkgs' CUDA sets, of which only the version counts.
    toolkit =
      if toolkit == null then
        null
      else
        lib.versions.majorMinor (toolkit.cudaMajorMinorVersion or toolkit);
  };
  cuda = if choice.toolkit == null then null else mkToolkit { version = choice.toolkit; };

  variant =
    if cards == [ ] then "cpu" else lib.concatMapStringsSep "-" (sm: "sm${toString sm}") choice.cards;
  pname = "${project.name}-${variant}";

  unwrapped = crate.compile {
    pname = "${pname}-unwrapped";
    inherit (choice) cards;
    toolkit = cuda;
  };
  executable = "${unwrapped}/bin/${project.name}";

  build = source // {
    inherit executable;
    inherit (provenance) inputs;
    store_path = "${unwrapped}";
    # A flake is not told where it came from.
    flake_url = null;
  };

  wrapper = writeScript "wrapper" {
    inherit executable;
    inherit (choice) cards;
    build = pkgs.writeText "${pname}-build.json" (builtins.toJSON build);
  };
in
if choice.refusal != null then
  throw "crucible: ${choice.refusal}"
else if cards != [ ] && !hasCuda then
  throw "crucible: there is no CUDA for this system: use ${project.name}-cpu"
else
  pkgs.runCommand "${pname}-${project.version}"
    {
      inherit pname;
      inherit (project) version;
      passthru = {
        inherit unwrapped;
        inherit (choice) cards;
        toolkit = cuda;
      };
      meta = {
        description = "${project.description} (${variant})";
        mainProgram = project.name;
      };
    }
    ''
      install -D ${wrapper} "$out/bin/${project.name}"
      if [[ -d ${unwrapped}/share ]]; then
        cp -r --no-preserve=mode ${unwrapped}/share "$out/"
      fi
    ''
