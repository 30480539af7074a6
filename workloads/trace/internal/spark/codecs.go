package spark

import (
	"bytes"

	"yarnsim/internal/input"
)

// codecs holds how the streams of Spark's Java codecs start. The usual lz4 and snappy tools do not read them either.
var codecs = []struct{ name, magic string }{
	{"lz4", "LZ4Block"},
	{"snappy", "\x82SNAPPY\x00"},
	{"lzf", "ZV\x00"},
	{"lzf", "ZV\x01"},
}

func unreadableCodec(head []byte) string {
	for _, codec := range codecs {
		if bytes.HasPrefix(head, []byte(codec.magic)) {
			return codec.name
		}
	}
	return ""
}

// refuseCodec lets the rest of a folder be read, since each application picks its own codec.
func (r *reader) refuseCodec(file input.File, codec string) error {
	const mend = "unpack with Spark's CompressionCodec, or log with spark.eventLog.compression.codec=zstd"
	if file.Named {
		return file.Line(0).Errorf("this is compressed with Spark's %s codec, which yarnsim does not read; %s", codec, mend)
	}
	r.sink.Skip("files compressed with Spark's "+codec+" codec ("+mend+")", file.Line(0))
	return nil
}
