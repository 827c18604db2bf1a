package io.unskew.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class PlanDiffTest {
  @Test
  void showsAHashJoinByNameInPlaceOfTheMergeJoinAndItsSelectsAsOne() {
    String stock =
        """
        Reducer 2
            Reduce Operator Tree:
              Merge Join Operator
                condition map:
                     Inner Join 0 to 1
                keys:
                  0 _col2 (type: string)
                Select Operator
                  expressions: _col0 (type: bigint)
                  File Output Operator
                    compressed: false
        """;
    String changed =
        """
        Reducer 2
            Reduce Operator Tree:
              Spilling Hash Join
                rows: inner join of Map 1 with Map 3
                Select Operator
                  expressions: VALUE._col0 (type: bigint)
                  Select Operator
                    expressions: _col0 (type: bigint)
                    File Output Operator
                      compressed: false
        """;

    assertThat(diff(stock, changed))
        .isEqualTo(
            """
              Reducer 2
            -   Merge Join Operator
            +   Spilling Hash Join
            +     rows: inner join of Map 1 with Map 3
                  Select Operator
                    File Output Operator
            """);
  }

  @Test
  void marksAnOperatorOfAnyNameButNotThoseThatItOnlyIndents() {
    String stock =
        """
        TableScan
          alias: o
          Reduce Output Operator
            sort order: +
        """;
    String changed =
        """
        TableScan
          alias: o
          Row Packer
            rows: in blocks, unsorted
            Reduce Output Operator
              sort order: +
        """;

    assertThat(diff(stock, changed))
        .isEqualTo(
            """
              TableScan
                alias: o
            +   Row Packer
            +     rows: in blocks, unsorted
                  Reduce Output Operator
            """);
  }

  @Test
  void keepsTwoBranchesOfTheSameName() {
    String plan =
        """
        TableScan
          Reduce Output Operator
            sort order: +
          Reduce Output Operator
            sort order: -
        """;

    assertThat(diff(plan, plan))
        .isEqualTo(
            """
              TableScan
                Reduce Output Operator
                Reduce Output Operator
            """);
  }

  private static String diff(String stock, String changed) {
    return String.join("\n", PlanDiff.between(stock.lines().toList(), changed.lines().toList()))
        + "\n";
  }
}
