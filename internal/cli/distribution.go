package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"example.com/settle.git/internal/output/results"
	"example.com/settle.git/internal/study"
)

// distributionFlags selects where a run executes: locally, as one local shard, or on a cluster.
type distributionFlags struct {
	shard   *study.Shard
	onSlurm bool
	slurm   study.Slurm
}

func addDistributionFlags(command *cobra.Command) *distributionFlags {
	v, flags, validateArgs := &distributionFlags{}, command.Flags(), command.Args
	flags.Func("shard", "run only part `I/N`, from 0; a plain run then merges the parts", func(text string) error {
		shard, err := study.ParseShard(text)
		v.shard = &shard
		return err
	})
	flags.Func("on", "`slurm` runs the shards as a job array, and merges them", func(text string) error {
		if v.onSlurm = text == "slurm"; !v.onSlurm {
			return errors.New("the one choice is slurm; with another scheduler, use --shard")
		}
		return nil
	})
	flags.Func("tasks", "`N` tasks in the job array, each with --threads cores (default 16, of 1)", func(text string) (err error) {
		if v.slurm.Tasks, err = strconv.Atoi(text); err != nil || v.slurm.Tasks < 1 || v.slurm.Tasks > study.MaxShards {
			return fmt.Errorf("must be an integer from 1 to %d", study.MaxShards)
		}
		return nil
	})
	flags.StringArrayVar(&v.slurm.Options, "sbatch", nil, "an `OPTION` for sbatch, such as --sbatch=--time=60; repeatable")
	command.Args = func(command *cobra.Command, args []string) error {
		switch {
		case v.shard != nil && v.onSlurm:
			return errors.New("give --shard or --on, not both")
		case v.shard != nil && flags.Lookup("out").Value.String() == "":
			return errors.New("--shard needs --out, the directory that all the shards share")
		case !v.onSlurm && (flags.Changed("tasks") || flags.Changed("sbatch")):
			return errors.New("--tasks and --sbatch go with --on slurm")
		}
		return validateArgs(command, args)
	}
	return v
}

func (c *console) printShardSummary(outputDir *results.OutputDir, shard study.Shard) error {
	summary := map[string]any{"format": results.Format, "command": "run", "shard": shard.Index, "shards": shard.Count, "folder": outputDir.Path}
	return c.printSummary(summary, fmt.Sprintf("Shard %v is in %s\nThe same command without --shard merges the shards.\n", shard, outputDir.Path))
}
