package io.unskew.rewrite;

import io.unskew.evidence.DictionarySource;
import io.unskew.evidence.RowWidths;
import io.unskew.evidence.sample.EncryptionZones;
import io.unskew.evidence.sample.FolderSizes;

/** What a rule may ask about a statement's tables. Nothing is read until one asks. */
public final class Storage {
  public final DictionarySource dictionaries;
  final RowWidths widths;
  public final FolderSizes sizes;
  final EncryptionZones zones;

  public Storage(
      DictionarySource dictionaries, RowWidths widths, FolderSizes sizes, EncryptionZones zones) {
    this.dictionaries = dictionaries;
    this.widths = widths;
    this.sizes = sizes;
    this.zones = zones;
  }
}
