package io.unskew.exec.stitch;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.junit.jupiter.api.Test;

class FileGroupTest {
  private static List<FileStatus> files(long... lengths) {
    return IntStream.range(0, lengths.length)
        .mapToObj(
            i ->
                new FileStatus(
                    lengths[i], false, 1, 1, 0, new Path(String.format("/t/%06d_%d", i, i % 2))))
        .collect(toList());
  }

  private static List<String> describe(List<FileGroup> groups) {
    return groups.stream()
        .map(
            group ->
                group.target.getName()
                    + group.content().stream()
                        .map(part -> part.getName().charAt(5))
                        .collect(toList()))
        .collect(toList());
  }

  @Test
  void partsFollowTheirWritersNumbersAndTakeTheirOriginsName() {
    int[] origins = {0, 0, 0, 1, 2};

    assertThat(describe(FileGroup.byOrigin(files(5, 0, 5, 5, 5), file -> origins[(int) file])))
        .containsExactly("000000_0[0, 2]", "000001_1[3]", "000002_0[4]");
  }

  @Test
  void largeFilesStayAndNoSmallOneIsLeft() {
    assertThat(describe(FileGroup.ofSmallFiles(files(30, 6, 20, 6, 1), 10)))
        .containsExactly("000001_1[1, 3, 4]");
    assertThat(describe(FileGroup.ofSmallFiles(files(30, 20, 1), 10)))
        .containsExactly("000001_1[1, 2]");
    assertThat(FileGroup.ofSmallFiles(files(30, 20), 10)).isEmpty();
    assertThat(FileGroup.ofSmallFiles(files(1), 10)).isEmpty();
    assertThat(FileGroup.ofSmallFiles(files(), 10)).isEmpty();
  }
}
