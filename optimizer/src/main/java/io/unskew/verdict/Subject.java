package io.unskew.verdict;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** Which shuffle a verdict is about, in names that its user knows. */
public final class Subject {
  public final String vertex;
  public final Purpose purpose;

  /** One entry for each input. */
  public final List<String> tables;

  /** The columns that its key is made from; empty if there are none, or they cannot be told. */
  public final List<String> keyColumns;

  public Subject(String vertex, Purpose purpose, List<String> tables, List<String> keyColumns) {
    this.vertex = vertex;
    this.purpose = purpose;
    this.tables = Collections.unmodifiableList(new ArrayList<>(tables));
    this.keyColumns = Collections.unmodifiableList(new ArrayList<>(keyColumns));
  }
}
