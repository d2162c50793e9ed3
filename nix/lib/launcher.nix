# The default package: it reads the node's cards, then builds and starts the package for them.
{
  pkgs,
  project,
  provenance,
  writeScript,
  ...
}:
let
  script = writeScript "launcher" { source = builtins.toJSON provenance.source; };
in
pkgs.runCommand "${project.name}-${project.version}"
  {
    pname = project.name;
    inherit (project) version;
    meta = {
      inherit (project) description;
      mainProgram = project.name;
    };
  }
  ''
    install -D ${script} "$out/bin/${project.name}"
  ''
