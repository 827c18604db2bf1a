package io.unskew.rule;

import io.unskew.evidence.DictionarySource;
import io.unskew.evidence.RowWidths;
import io.unskew.sample.EncryptionZones;
import io.unskew.sample.FolderSizes;

/** What a rule may ask about a statement's tables. Nothing is read until one asks. */
public final class Storage {
  final DictionarySource dictionaries;
  final RowWidths widths;
  final FolderSizes sizes;
  final EncryptionZones zones;

  public Storage(
      DictionarySource dictionaries, RowWidths widths, FolderSizes sizes, EncryptionZones zones) {
    this.dictionaries = dictionaries;
    this.widths = widths;
    this.sizes = sizes;
    this.zones = zones;
  }
}
