// Confluent Cloud resources, with mistakes reported at preview and provider crashes contained.
package confluentcloud
