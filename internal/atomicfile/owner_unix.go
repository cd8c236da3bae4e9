//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

func keepOwner(file *os.File, existing fs.FileInfo) error {
	created, err := file.Stat()
	if err != nil {
		return err
	}
	want, have := existing.Sys().(*syscall.Stat_t), created.Sys().(*syscall.Stat_t)
	if want.Uid == have.Uid && want.Gid == have.Gid {
		return nil
	}
	return file.Chown(int(want.Uid), int(want.Gid))
}
