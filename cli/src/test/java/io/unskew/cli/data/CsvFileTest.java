package io.unskew.cli.data;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvFileTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "id,name,price\n1,\"a, b\",1.50\n",
        "\ufeffID;Name;Price\r\n\r\n1;a, b;1.50\r\n",
        "id\tname\tprice\n1\ta, b\t1.50",
        "id | name | price\n  \n1 | a, b | 1.50\n"
      })
  void findsTheSameColumnsHoweverTheFileWasSaved(String text, @TempDir Path folder)
      throws IOException {
    List<String> statements = new ArrayList<>();

    new CsvFile(Files.writeString(folder.resolve("sales.csv"), text), UTF_8)
        .copyTo("sales", statements::add, folder);

    assertThat(statements.get(0).replace("`", ""))
        .containsPattern("\\(id bigint,name string,price decimal\\(\\d+,2\\)\\)");
  }
}
