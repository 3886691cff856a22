/** Words that one of the servers reserves and that people do use as names. */
export const reservedWords = new Set(
  `add all alter analyze and any array as asc before between binary both by call cascade case cast
  change char character check collate column condition constraint continue convert create cross cube
  current_date current_time current_timestamp current_user cursor database databases dec decimal
  default delayed delete dense_rank desc describe distinct div do double drop dual each else empty
  end except exists exit explain false fetch first_value float for force foreign from full function
  generated get grant group grouping groups having if ignore in index inner insert int integer
  intersect interval into is join key keys kill lag last_value lateral lead leading leave left like
  limit linear lines load localtime lock long loop match mod natural not null numeric of offset on
  only option or order out outer over partition percent_rank precision primary procedure purge range
  rank read reads real recursive references regexp release rename repeat replace require restrict
  return returning revoke right row row_number rows schema schemas select separator session_user set
  show signal some spatial specific sql ssl starting stored system table terminated then to trailing
  trigger true undo union unique unlock unsigned update usage use user using values varying virtual
  when where while window with write xor year_month`.split(/\s+/),
);
