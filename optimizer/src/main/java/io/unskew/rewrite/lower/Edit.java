package io.unskew.rewrite.lower;

import static java.util.Collections.emptyList;

import io.unskew.exec.AddedOperator;
import java.util.List;

/** One step of a {@link Change}: what to put where. Making one leaves the plan as it is. */
public interface Edit {
  /** The operators that it adds, which are rehearsed before anything is applied. */
  default List<AddedOperator<?>> operators() {
    return emptyList();
  }

  /** It may fail half-way; the change then puts the plan back. */
  void apply();

  /** Takes back what it did outside the plan's vertices, edges and operators. */
  default void undo() {}
}
