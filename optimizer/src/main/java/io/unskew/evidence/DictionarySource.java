package io.unskew.evidence;

import io.unskew.plan.EncodedColumns;
import java.util.List;
import java.util.Map;

/** Finds out which values recur in the columns of a written file. */
public interface DictionarySource {
  /** By slot. A column of which it learns nothing is left out. */
  Map<Integer, List<Dictionary>> dictionariesOf(EncodedColumns columns);
}
