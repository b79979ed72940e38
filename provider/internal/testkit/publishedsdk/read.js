// Prints the Schema of schema.go for the generated Node.js SDK in the folder process.argv[2]. Types come from the
// .d.ts files. Tokens and secrets appear only in the .js files.
const fs = require("node:fs");
const path = require("node:path");
const ts = require("typescript");

const folder = process.argv[2];
const pkg = JSON.parse(read("package.json")).pulumi.name;

function read(file) {
    return fs.readFileSync(path.join(folder, file), "utf8");
}

// statements lists what a .d.ts file declares, with the contents of its namespaces.
function statements(module) {
    const source = ts.createSourceFile(module, read(`${module}.d.ts`), ts.ScriptTarget.Latest, true);
    return source.statements.flatMap((s) => (ts.isModuleDeclaration(s) ? s.body.statements : [s]));
}

const named = (nodes, name) => nodes.find((node) => node.name?.text === name);

// declared holds the nested types by side, and types collects those that some property refers to.
const declared = { inputs: statements("types/input"), outputs: statements("types/output") };
const types = {};

// reference returns the token of a type such as inputs.KafkaTopicCredentials or outputs.config.Oauth.
function reference(qualified) {
    const [side, ...rest] = qualified.split(".");
    const name = rest.pop();
    const module = rest[0] ?? "index";
    // The generator capitalises every name. In tokens, those of functions and of settings are not.
    const original = module === "config" || /^Get[A-Z]/.test(name) ? name[0].toLowerCase() + name.slice(1) : name;
    const token = `${pkg}:${module}/${original}:${original}`;
    types[token] ??= {};
    types[token][side] ??= object(named(declared[side], name).members);
    return token;
}

const isUndefined = (node) => node.kind === ts.SyntaxKind.UndefinedKeyword;

// unwrap takes pulumi.Input<T>, pulumi.Output<T> and `| undefined` off a type.
function unwrap(node, optional = false) {
    if (ts.isTypeReferenceNode(node) && /^pulumi\.(In|Out)put$/.test(node.typeName.getText())) {
        return unwrap(node.typeArguments[0], optional);
    }
    if (ts.isUnionTypeNode(node) && node.types.length === 2 && isUndefined(node.types[1])) {
        return unwrap(node.types[0], true);
    }
    return { node, optional };
}

function type(wrapped) {
    const { node } = unwrap(wrapped);
    if (ts.isArrayTypeNode(node)) {
        return { kind: "array", elem: type(node.elementType) };
    }
    if (ts.isTypeLiteralNode(node) && ts.isIndexSignatureDeclaration(node.members[0])) {
        return { kind: "map", elem: type(node.members[0].type) };
    }
    const text = node.getText();
    if (/^(in|out)puts\./.test(text)) {
        return { kind: "object", token: reference(text) };
    }
    const kind = { string: "string", boolean: "boolean", number: "integer", any: "any" }[text];
    if (!kind) {
        throw new Error(`cannot read the type ${text} in ${node.getSourceFile().fileName}`);
    }
    return { kind };
}

function object(members = [], secrets = []) {
    const isProperty = (m) => ts.isPropertySignature(m) || ts.isPropertyDeclaration(m) || ts.isVariableDeclaration(m);
    return Object.fromEntries(members.filter(isProperty).map((m) => [m.name.text, {
        type: type(m.type),
        required: !m.questionToken && !unwrap(m.type).optional,
        secret: secrets.includes(m.name.text),
        deprecated: ts.getJSDocDeprecatedTag(m) !== undefined,
    }]));
}

function resource(nodes, code) {
    const { name, members } = nodes.find(ts.isClassDeclaration);
    const secretInputs = [...code.matchAll(/resourceInputs\["(\w+)"\] = .*pulumi\.secret\(/g)].map((match) => match[1]);
    const secretOutputs = JSON.parse(code.match(/additionalSecretOutputs: (\[.*\])/)?.[1] ?? "[]");
    return {
        inputs: object(named(nodes, `${name.text}Args`).members, secretInputs),
        outputs: object(members, secretOutputs),
    };
}

function func(nodes, name) {
    const prefix = name[0].toUpperCase() + name.slice(1);
    return {
        inputs: object(named(nodes, `${prefix}Args`)?.members),
        outputs: object(named(nodes, `${prefix}Result`).members),
    };
}

const settings = statements("config/vars")
    .filter(ts.isVariableStatement)
    .flatMap((s) => s.declarationList.declarations);
const schema = { config: object(settings), resources: {}, functions: {}, types };
for (const file of fs.readdirSync(folder).filter((name) => name.endsWith(".d.ts"))) {
    const module = path.basename(file, ".d.ts");
    const code = read(`${module}.js`);
    const nodes = statements(module);
    const resourceToken = code.match(/__pulumiType = '(.*)'/)?.[1];
    const functionToken = code.match(/runtime\.invoke\("(.*?)"/)?.[1];
    if (module === "provider") {
        schema.provider = resource(nodes, code);
        schema.methods = [...code.matchAll(/runtime\.call\("(.*?)"/g)].map((match) => match[1]);
    } else if (resourceToken) {
        schema.resources[resourceToken] = resource(nodes, code);
    } else if (functionToken) {
        schema.functions[functionToken] = func(nodes, module);
    }
}
console.log(JSON.stringify(schema));
