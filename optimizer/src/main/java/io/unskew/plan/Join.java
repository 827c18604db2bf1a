package io.unskew.plan;

import static java.util.Collections.emptyList;

import io.unskew.hive.JoinKind;
import io.unskew.verdict.Purpose;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.optimizer.MapJoinProcessor;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** A join at the receiving end of a shuffle. */
public final class Join extends Consumer {
  private final JoinDesc desc;

  Join(Shuffle shuffle) {
    super(shuffle);
    desc = (JoinDesc) shuffle.node().desc();
  }

  /** For a shuffle whose purpose is known to be a join. */
  public static Join of(Shuffle shuffle) {
    return (Join) shuffle.consumer();
  }

  public JoinDesc desc() {
    return desc;
  }

  @Override
  public Purpose purpose() {
    return Purpose.JOIN;
  }

  @Override
  int inputs() {
    return desc.getTagOrder().length;
  }

  /** Only under {@code <=>} does NULL match NULL. */
  @Override
  public boolean groupsNulls(int keyColumn) {
    boolean[] nullSafes = desc.getNullSafes();
    return nullSafes != null && keyColumn < nullSafes.length && nullSafes[keyColumn];
  }

  /**
   * Each part must get all the key's rows of the other inputs. Dividing any other input would
   * repeat the rows that an outer, semi or anti join emits once for each key.
   */
  @Override
  public boolean maySpread(int input) {
    return MapJoinProcessor.getBigTableCandidates(desc.getConds()).contains(input);
  }

  @Override
  public boolean keepsUnmatchedRows(int input) {
    return JoinKind.seenFrom(desc, input).keepsUnmatchedRows();
  }

  /** Its output columns that it may fill with NULLs. */
  Set<String> columnsThatMayBeFilled() {
    Set<String> filled = new HashSet<>();
    Iterator<String> names = desc.getOutputColumnNames().iterator();
    for (Byte position : desc.getTagOrder()) {
      for (int i = 0;
          i < desc.getExprs().getOrDefault(position, emptyList()).size() && names.hasNext();
          i++) {
        String name = names.next();
        if (!maySpread(position)) {
          filled.add(name);
        }
      }
    }
    return filled;
  }

  @Override
  boolean mayDropMatches() {
    return (desc.isNoOuterJoin() && !Expressions.filtersOf(desc).isEmpty())
        || IntStream.range(0, inputs())
            .filter(this::maySpread)
            .anyMatch(input -> inputs() == 2 && !JoinKind.seenFrom(desc, input).keepsMatchedRows());
  }

  /** It does unless a side is only tested. */
  @Override
  public boolean multiplies() {
    return IntStream.range(0, inputs())
        .allMatch(input -> JoinKind.seenFrom(desc, input).emitsEachMatch());
  }

  /** A GROUP BY, a window or a script in its tail then relies on its shuffle. */
  @Override
  public boolean needsAFurtherVertex() {
    return RequiredProperty.below(shuffle.node().operator())
        .equals(Optional.of(RequiredProperty.KEYS_TOGETHER));
  }

  /**
   * Present if that step can get a shuffle of its own, and nothing else keeps the join's rows from
   * moving.
   */
  public Optional<KeyedTail> keyedTail() {
    return needsAFurtherVertex() ? KeyedTail.of(shuffle) : Optional.empty();
  }

  /** A GROUP BY stays as its own first phase. */
  @Override
  public List<Operator<?>> retainedTail() {
    List<Operator<?>> tail = tail();
    return keyedTail()
        .map(keyed -> tail.subList(0, tail.indexOf(keyed.operator) + (keyed.isAWindow() ? 0 : 1)))
        .orElse(tail);
  }

  /** Its conditions other than the equality of its keys. */
  public List<ExprNodeDesc> furtherConditions() {
    return Expressions.filtersOf(desc);
  }
}
