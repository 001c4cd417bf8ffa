import type { ToolDefinition } from '#shared/catalog';
import type { SchemaProblem, SchemaRule } from '#shared/inspection';
import { isList, type JsonObject } from '#shared/json';
import { byIdentity } from '#core/base/memo';
import { asList, isTypeName, mapSubschemas, propertiesOf, resolveRef } from './json-schema';

const PROPERTY_NAME = /^[\w.-]{1,64}$/;

/** Takes the rule that is broken, and the steps from the schema to the fault. */
type Report = (rule: SchemaRule, ...steps: string[]) => void;

function checkTop(schema: JsonObject, report: Report): void {
  for (const keyword of ['oneOf', 'anyOf', 'allOf']) if (keyword in schema) report('topLevelChoice', keyword);
  for (const keyword of ['enum', 'not']) if (keyword in schema) report('topLevelEnum', keyword);
  if (!('properties' in schema)) report('noProperties');
  for (const name of Object.keys(propertiesOf(schema)))
    if (!PROPERTY_NAME.test(name)) report('propertyName', 'properties', name);
}

function checkEach(schema: JsonObject, root: JsonObject, report: Report): void {
  const { type = [], items, required = [], $ref } = schema;
  if (!asList(type).every(isTypeName)) report('unknownType', 'type');
  if (asList(type).includes('array') && items === undefined) report('noItems');
  if (isList(items)) report('oldDraft', 'items');
  for (const bound of ['exclusiveMinimum', 'exclusiveMaximum'])
    if (typeof schema[bound] === 'boolean') report('oldDraft', bound);
  if (!isList(required)) report('oldDraft', 'required');
  else
    for (const name of required)
      if (typeof name === 'string' && !Object.hasOwn(propertiesOf(schema), name))
        report('undeclaredRequired', 'required', name);
  if (typeof $ref === 'string' && $ref.startsWith('#/') && resolveRef(root, $ref) === undefined)
    report('brokenReference', '$ref');

  mapSubschemas(schema, (subschema, keyword, name) => {
    const path = name === undefined ? [keyword] : [keyword, name];
    checkEach(subschema, root, (rule, ...steps) => report(rule, ...path, ...steps));
  });
}

/** What would make a model API refuse the tool, if an agent passed its schema on as it is. */
export const schemaProblems = byIdentity(({ name: tool, inputSchema }: ToolDefinition): SchemaProblem[] => {
  const problems: SchemaProblem[] = [];
  const report: Report = (rule, ...steps) =>
    problems.push({ tool, rule, where: ['inputSchema', ...steps].join('.') });
  checkTop(inputSchema, report);
  checkEach(inputSchema, inputSchema, report);
  return problems;
});
