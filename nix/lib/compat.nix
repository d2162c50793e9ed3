# Which toolkit builds for which cards, from the project's one table. It uses builtins alone, so it
# can be tested with no nixpkgs. src/compat decides the same for build.rs and the program.
let
  inherit (builtins)
    all
    attrNames
    attrValues
    compareVersions
    concatStringsSep
    elem
    filter
    foldl'
    head
    lessThan
    match
    replaceStrings
    sort
    splitVersion
    ;

  table = fromTOML (builtins.readFile ../../src/compat/table.toml);

  firstOrNull = list: if list == [ ] then null else head list;
  major = version: head (splitVersion version);
  older = left: right: compareVersions left right < 0;
  unique = foldl' (seen: item: if elem item seen then seen else seen ++ [ item ]) [ ];
  capabilityOf = sm: firstOrNull (filter (capability: capability.sm == sm) table.capability);

  sentence =
    name: values:
    replaceStrings (map (key: "{${key}}") (attrNames values)) (map toString (
      attrValues values
    )) table.guard.${name};

  # Why `toolkit` cannot build for `sm`, or null.
  objection =
    toolkit: sm:
    let
      capability = capabilityOf sm;
    in
    if capability == null then
      sentence "unknown_capability" { inherit sm; }
    else if older (capability.last_toolkit or toolkit) toolkit then
      sentence "toolkit_too_new" {
        inherit sm;
        major = major toolkit;
        last_major = major capability.last_toolkit;
      }
    else if older toolkit capability.first_toolkit then
      sentence "toolkit_too_old" {
        inherit sm toolkit;
        inherit (capability) first_toolkit;
      }
    else
      null;

  serves = toolkit: sm: objection toolkit sm == null;

  # 61, "61", "6.1" and "sm_61" are one card.
  parseCard =
    card:
    let
      digits = match "([sS][mM]_?|compute_)?([1-9][0-9]?)\\.?([0-9])" (toString card);
    in
    if digits == null then
      throw "crucible: `${toString card}` is not a compute capability: write it as 61, \"6.1\" or \"sm_61\""
    else
      builtins.fromJSON (concatStringsSep "" (builtins.tail digits));
in
{
  inherit serves table;

  # The capabilities that have a package and a shell of their own.
  cards = map (capability: capability.sm) (filter (capability: capability.package) table.capability);

  # Gives `cards` in order, and either the `toolkit` for them (null for no card) or a `refusal`.
  choose =
    {
      cards,
      toolkit ? null,
    }:
    let
      sms = sort lessThan (unique (map parseCard cards));
      unknown = filter (sm: capabilityOf sm == null) sms;
      pinned = firstOrNull (filter (pin: all (serves pin.version) sms) table.pinned);
      refusal =
        if toolkit != null then
          firstOrNull (filter (reason: reason != null) (map (objection toolkit) sms))
        else if unknown != [ ] then
          sentence "unknown_capability" { sm = head unknown; }
        else if pinned == null then
          sentence "no_pinned_toolkit" { sms = concatStringsSep ", " (map (sm: "sm_${toString sm}") sms); }
        else
          null;
    in
    {
      inherit refusal;
      cards = sms;
      toolkit =
        if sms == [ ] || refusal != null then
          null
        else if toolkit != null then
          toolkit
        else
          pinned.version;
    };
}
