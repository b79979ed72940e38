# Turns the generated sources under sdk/ into packages. Source it after lib.sh. Nothing is written under sdk/.

# pip_with VENV ARGS... runs that environment's pip, quietly.
pip_with() {
	local venv=$1
	shift
	"$venv/bin/python" -m pip --quiet --disable-pip-version-check "$@"
}

# compile_nodejs PACKAGE DIR fills DIR with what the npm package holds. Types are checked by `make lint`, not here.
compile_nodejs() {
	local source=sdk/nodejs/$1
	say "Compiling the TypeScript SDK of $1"
	rm -rf "$2"
	node "$tools/node_modules/typescript/bin/tsc" --project "$source" --outDir "$2" \
		--noCheck --sourceMap false --declarationMap false
	cp "$source/package.json" "$source/README.md" LICENSE "$2/"
}

# pack_nodejs PACKAGE DIR writes the npm tarball to DIR, from the SDK that `scripts/tools.sh nodejs` compiled.
pack_nodejs() {
	npm pack --ignore-scripts --loglevel error --pack-destination "$2" "./node_modules/@pulumi-bulkhead/$1" >/dev/null
}

# pack_python PACKAGE DIR writes the wheel to DIR. It works on a copy, as setuptools litters its source folder.
pack_python() {
	local copy
	say "Building the wheel of $1"
	copy=$(mktemp -d)
	cp -R "sdk/python/$1/." LICENSE "$copy/"
	pip_with "$tools/venv" wheel --no-index --no-deps --no-build-isolation --wheel-dir "$2" "$copy"
	rm -rf "$copy"
}
