# A thin front for the squash command. ARGS passes more options to any target.
PYTHON ?= python3
BIN := .venv/bin
SQUASH := $(BIN)/squash

# Values reach the command through the environment, so that a file name is never read as shell or make.
SETTINGS := SIM UNIT IMAGES LABELS FIT MODEL SIZE FIRST LIMIT SEED JOBS FILES FUNCTION IN OUT TOP MAX_ERROR
$(foreach name,$(SETTINGS),$(if $(value $(name)),$(eval override export $(name) := $$(value $(name)))))
option = $(if $(value $(2)),--$(1)="$$$(2)")
SIM_OPTIONS = $(call option,sim,SIM) $(call option,unit,UNIT) $(call option,images,IMAGES) \
	$(call option,labels,LABELS) $(call option,fit,FIT) $(call option,model,MODEL) $(call option,size,SIZE) \
	$(call option,first,FIRST) $(call option,limit,LIMIT) $(call option,seed,SEED)
WAVES_OPTION = $(if $(filter-out 0,$(WAVES)),--waves)
ifdef JOBS
export SQUASH_JOBS := $(JOBS)
endif
unexport PYTHONDONTWRITEBYTECODE

.PHONY: sim setup lock waves score test lint regress synth bench formal coverage mutate gates clean

sim: setup
	@$(SQUASH) sim $(SIM_OPTIONS) $(WAVES_OPTION) $(ARGS)

setup:
	@$(PYTHON) scripts/bootstrap.py

lock: setup
	$(BIN)/uv pip compile --quiet pyproject.toml --all-extras --universal --python-version 3.14 --no-annotate \
		--custom-compile-command "make lock" --output-file requirements/lock.txt $(ARGS)

waves: setup
	@$(SQUASH) waves $(SIM_OPTIONS) $(ARGS)

# FILES is split at spaces and may hold wildcards; a name with a space in it goes into ARGS, in quotes.
score: setup
	@$(SQUASH) score $$FILES $(call option,function,FUNCTION) $(call option,in,IN) $(call option,out,OUT) \
		$(call option,top,TOP) $(call option,max-error,MAX_ERROR) $(call option,sim,SIM) $(call option,seed,SEED) \
		$(WAVES_OPTION) $(ARGS)

lint: setup
	$(BIN)/ruff check
	$(BIN)/ruff format --check --quiet
	$(BIN)/mypy
	$(SQUASH) lint

test: lint
	$(BIN)/pytest -n $(or $(JOBS),auto) --dist loadgroup $(ARGS)

regress: setup
	@$(SQUASH) regress $(call option,sim,SIM) $(call option,seed,SEED) $(WAVES_OPTION) $(ARGS)

synth bench formal coverage mutate gates: setup
	@$(SQUASH) $@ $(ARGS)

clean:
	rm -rf build
