package input

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

func pack(t *testing.T, w io.WriteCloser, content []byte, times int) {
	for range times {
		if _, err := w.Write(content); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestWalkUnpacksByContent(t *testing.T) {
	var inner, outer bytes.Buffer
	pack(t, gzip.NewWriter(&inner), []byte("\ufeffdonnées"), 1)
	archive := zip.NewWriter(&outer)
	for name, content := range map[string][]byte{"b": inner.Bytes(), "a": {0xff, 0xfe, 'h', 0, 'i', 0}, ".b.crc": {1}} {
		member, _ := archive.Create(name)
		if _, err := member.Write(content); err != nil {
			t.Fatal(err)
		}
	}
	got := ""
	err := errors.Join(archive.Close(), Walk("-", &outer, func(file File) error {
		content, err := io.ReadAll(file)
		got += file.Name + "=" + string(content) + ";"
		return err
	}))
	if want := "standard input/a=hi;standard input/b=données;"; got != want || err != nil {
		t.Errorf("got %q, %v; want %q", got, err, want)
	}
}

func TestSmallFileThatUnpacksToAHugeOneIsRefused(t *testing.T) {
	var frame bytes.Buffer
	encoder, _ := zstd.NewWriter(&frame)
	pack(t, encoder, make([]byte, 1<<20), 64)
	var read int64
	err := Walk("-", bytes.NewReader(bytes.Repeat(frame.Bytes(), 1000)), func(file File) (err error) {
		read, err = io.Copy(io.Discard, file)
		return err
	})
	if !errors.Is(err, ErrTooLarge) || read > 2*freeBytes {
		t.Errorf("read %d bytes of 64 GB, with the error %v", read, err)
	}
}
