package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/brood/brood/internal/atomicfile"
	"github.com/brood/brood/pkg/cli/internal/table"
	broodv1 "github.com/brood/brood/proto/brood/v1"
)

func init() {
	register(groupKeep, newBackup)
	register(groupKeep, newVerify)
}

// storeFile is the store's name in the coordinator's folder.
const storeFile = "brood.db"

func newBackup() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "backup FILE",
		Short: "Copy the store to a file, even while it is in use",
		Long: `Copy the store to a file, even while it is in use. The file is replaced only by a whole copy.

To go on from it elsewhere, start "brood coordinator --restore FILE", or put it in an empty folder
as ` + storeFile + `. A backup holds no credentials.`,
		Args: arguments("FILE"),
	}
	at := clusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		path := args[0]
		if target, err := os.Stat(path); err == nil {
			if store, _ := os.Stat(filepath.Join(at.data, storeFile)); target.IsDir() || os.SameFile(target, store) {
				return usagef("%s is a folder or the store itself: name a file for the copy", path)
			}
		}
		client := at.connect()
		defer client.Close()
		if err := atomicfile.Write(path, 0o600, func(w io.Writer) error { return download(cmd.Context(), client, w) }); err != nil {
			return err
		}
		fmt.Fprintf(cmd.ErrOrStderr(), "Wrote %s.\n", path)
		return nil
	}
	return cmd
}

func download(ctx context.Context, client client, w io.Writer) error {
	stream, err := client.Backup(ctx, &broodv1.BackupRequest{})
	for err == nil {
		var part *broodv1.BackupResponse
		if part, err = stream.Recv(); errors.Is(err, io.EOF) {
			return nil
		} else if err == nil {
			_, err = w.Write(part.GetChunk())
		}
	}
	return err
}

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [FILE]",
		Short: "Check every record of the store, or of a backup",
		Args:  arguments("[FILE]"),
	}
	at := clusterFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 1 {
			folder, err := folderWith(args[0])
			defer os.RemoveAll(folder)
			if err != nil {
				return err
			}
			at = &cluster{data: folder}
		}
		client := at.connect()
		defer client.Close()
		answer, err := client.Verify(cmd.Context(), &broodv1.VerifyRequest{})
		if err != nil {
			return err
		}
		if problems := answer.GetProblems(); len(problems) > 0 {
			return fmt.Errorf("the store is damaged:\n  %s\nRestore a sound backup into a new folder, or run the experiments again there: they give the same results",
				strings.Join(problems, "\n  "))
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "The store is sound: %s checked.\n", table.Count(answer.GetRecords(), "record"))
		return err
	}
	return cmd
}

// folderWith makes a temporary folder whose store is a link to the backup.
func folderWith(backup string) (string, error) {
	if info, err := os.Stat(backup); err != nil {
		return "", usageError{err}
	} else if info.IsDir() {
		return "", usagef("%s is a folder: name it with --data", backup)
	}
	path, err := filepath.Abs(backup)
	if err != nil {
		return "", err
	}
	folder, err := os.MkdirTemp("", "brood-verify")
	if err != nil {
		return "", err
	}
	return folder, os.Symlink(path, filepath.Join(folder, storeFile))
}
