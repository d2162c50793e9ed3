# The text of a script: its settings and the table of cards as bash variables, then its entry in
# nix/scripts. It uses builtins alone, so the tests run the very text that the flake writes.
{
  entry,
  scripts,
  settings,
}:
let
  inherit (builtins)
    attrNames
    concatMap
    concatStringsSep
    filter
    isBool
    isList
    replaceStrings
    ;
  inherit (import ./compat.nix) serves table;

  quote = value: "'${replaceStrings [ "'" ] [ "'\\''" ] (toString value)}'";
  literal =
    value:
    if isList value then
      "(${toString (map quote value)})"
    else if isBool value then
      builtins.toJSON value
    else
      quote value;

  sms = map (capability: capability.sm) table.capability;
  variables = settings // {
    known_cards = sms;
    # Each is "version card card ...", newest first.
    toolkits = map (pin: [ pin.version ] ++ filter (serves pin.version) sms) table.pinned;
    ptx_toolkits = map (pin: pin.version) (filter (pin: pin.ptx) table.pinned);
    # Each is "first-id last-id card".
    pci_ranges = concatMap (
      capability: map (range: range ++ [ capability.sm ]) capability.pci
    ) table.capability;
    inherit (table.guard) no_pinned_toolkit unknown_capability;
  };
in
''
  ${concatStringsSep "\n" (
    map (name: "cfg_${name}=${literal variables.${name}}") (attrNames variables)
  )}
  source ${quote "${scripts}/${entry}.sh"}
''
