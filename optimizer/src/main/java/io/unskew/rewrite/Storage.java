package io.unskew.rewrite;

import io.unskew.evidence.RowWidths;
import io.unskew.evidence.sample.EncryptionZones;
import io.unskew.evidence.sample.FolderSizes;

/** What a rule may ask about a statement's tables. Nothing is read until one asks. */
public final class Storage {

  final RowWidths widths;
  public final FolderSizes sizes;
  final EncryptionZones zones;

  public Storage(RowWidths widths, FolderSizes sizes, EncryptionZones zones) {

    this.widths = widths;
    this.sizes = sizes;
    this.zones = zones;
  }
}
