package io.unskew.evidence.sample;

import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputDecompressor;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.jspecify.annotations.Nullable;

/**
 * The pages of one flat column of a row group. Parquet's own reader loads them all; this one holds
 * one at a time, and steps over those that end before the wanted row.
 */
final class ParquetPages implements PageReader {
  private final FSDataInputStream file;
  private final ColumnChunkMetaData chunk;
  private final BytesInputDecompressor decompressor;
  private final HeapGate gate;
  private long offset;
  private long largestPage;
  private long wantedRow;
  private long pageStart;
  private long pageEnd;

  /** Asked before a page is loaded that is larger than the column's earlier ones. */
  interface HeapGate {
    void admitLargerPage() throws NoSample;
  }

  ParquetPages(
      FSDataInputStream file,
      ColumnChunkMetaData chunk,
      BytesInputDecompressor decompressor,
      HeapGate gate) {
    this.gate = gate;
    this.file = file;
    this.chunk = chunk;
    this.decompressor = decompressor;
    this.offset = chunk.getStartingPos();
  }

  void aimAt(long row) {
    wantedRow = row;
  }

  /** Its bytes in the file and inflated. */
  long largestPage() {
    return largestPage;
  }

  /** The first row of the page that was handed out last. */
  long pageStart() {
    return pageStart;
  }

  @Override
  public long getTotalValueCount() {
    return chunk.getValueCount();
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    try {
      PageHeader header = nextHeader();
      if (!header.isSetDictionary_page_header()) {
        offset = chunk.getStartingPos();
        return null;
      }
      admit(header);
      return new DictionaryPage(
          inflate(header, 0),
          header.getDictionary_page_header().getNum_values(),
          encoding(header.getDictionary_page_header().getEncoding()));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public DataPage readPage() {
    try {
      PageHeader header;
      do {
        header = nextHeader();
        pageStart = pageEnd;
        pageEnd += rowsOf(header);
      } while (pageEnd <= wantedRow || pageEnd == pageStart);
      admit(header);
      return header.isSetData_page_header() ? pageV1(header) : pageV2(header);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Leaves the file at the start of the page's body. */
  private PageHeader nextHeader() throws IOException {
    file.seek(offset);
    PageHeader header = Util.readPageHeader(file);
    if (header.getCompressed_page_size() < 0) {
      throw new IOException("A Parquet page has a negative size");
    }
    offset = file.getPos() + header.getCompressed_page_size();
    return header;
  }

  private void admit(PageHeader header) throws NoSample {
    long bytes = (long) header.getCompressed_page_size() + header.getUncompressed_page_size();
    if (bytes > largestPage) {
      largestPage = bytes;
      gate.admitLargerPage();
    }
  }

  private static int rowsOf(PageHeader header) {
    if (header.isSetData_page_header()) {
      return header.getData_page_header().getNum_values();
    }
    return header.isSetData_page_header_v2() ? header.getData_page_header_v2().getNum_values() : 0;
  }

  private DataPage pageV1(PageHeader header) throws IOException {
    DataPageHeader page = header.getData_page_header();
    return new DataPageV1(
        inflate(header, 0),
        page.getNum_values(),
        header.getUncompressed_page_size(),
        chunk.getStatistics(),
        encoding(page.getRepetition_level_encoding()),
        encoding(page.getDefinition_level_encoding()),
        encoding(page.getEncoding()));
  }

  private DataPage pageV2(PageHeader header) throws IOException {
    DataPageHeaderV2 page = header.getData_page_header_v2();
    int levels = page.getRepetition_levels_byte_length() + page.getDefinition_levels_byte_length();
    return DataPageV2.uncompressed(
        page.getNum_rows(),
        page.getNum_nulls(),
        page.getNum_values(),
        read(page.getRepetition_levels_byte_length()),
        read(page.getDefinition_levels_byte_length()),
        encoding(page.getEncoding()),
        page.isIs_compressed()
            ? inflate(header, levels)
            : read(header.getCompressed_page_size() - levels),
        chunk.getStatistics());
  }

  /** Copies, since the columns share a decompressor, which works lazily. */
  private BytesInput inflate(PageHeader header, int bytesRead) throws IOException {
    BytesInput compressed = read(header.getCompressed_page_size() - bytesRead);
    return BytesInput.from(
        decompressor
            .decompress(compressed, header.getUncompressed_page_size() - bytesRead)
            .toByteArray());
  }

  private BytesInput read(int length) throws IOException {
    byte[] bytes = new byte[length];
    file.readFully(bytes);
    return BytesInput.from(bytes);
  }

  private static Encoding encoding(Enum<?> stored) {
    return Encoding.valueOf(stored.name());
  }
}
